// The few facts about types that device code needs. <type_traits> would slow every compilation.
#ifndef KPAR_DEVICE_TRAITS_CUH
#define KPAR_DEVICE_TRAITS_CUH

namespace kpar::traits {

template <class T> struct identity {
  using type = T;
};
// For a parameter that converts to T instead of deciding it.
template <class T> using undeduced = typename identity<T>::type;

template <class A, class B> inline constexpr bool is_same = false;
template <class T> inline constexpr bool is_same<T, T> = true;
template <class T, class... Choices> inline constexpr bool is_one_of = (is_same<T, Choices> || ...);

template <class T> inline constexpr bool is_floating = is_one_of<T, float, double>;

template <unsigned long Size> struct unsigned_of;
template <> struct unsigned_of<1> : identity<unsigned char> {};
template <> struct unsigned_of<2> : identity<unsigned short> {};
template <> struct unsigned_of<4> : identity<unsigned> {};
template <> struct unsigned_of<8> : identity<unsigned long long> {};
// The unsigned integer of T's size.
template <class T> using bits = typename unsigned_of<sizeof(T)>::type;

template <class To, class From> __device__ inline To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  ::memcpy(&to, &from, sizeof to);
  return to;
}

template <class T> __device__ inline bits<T> bits_of(T value) { return bit_cast<bits<T>>(value); }

} // namespace kpar::traits

#endif
