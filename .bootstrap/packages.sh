# shellcheck shell=bash
# Gets Debian packages for ./bootstrap: installed if the user may, else unpacked under build/.

private=$PWD/build/packages
tree=$private/tree

# The version of LLVM to use. The lint's verdicts differ between versions, so the tests keep to this.
llvm=19

give_up() {
  printf 'bootstrap: %s\n' "$@" >&2
  exit 1
}

# Asks for a password only where it is likely to help, since sudo reports a stranger's attempt.
can_install() {
  ((EUID != 0)) || return 0
  [[ ! -d $tree ]] && command -v sudo >/dev/null || return 1
  sudo -n true 2>/dev/null && return 0
  [[ -t 0 && " $(id -Gn) " =~ \ (sudo|admin|wheel)\  ]] || return 1
  echo "bootstrap: give your password to install packages, or press Ctrl-D to do without root"
  sudo true
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# With lists of its own, and as if nothing were installed.
private_apt() {
  apt-get -o Dir::State="$private/apt" -o Dir::State::status=/dev/null \
    -o Dir::Cache="$private/apt" -o Debug::NoLocking=1 -o pkgCacheGen::Essential=none "$@"
}

# Needs no root, unlike the machine's own lists, which may be stale or empty.
read_package_lists() {
  rm -rf "$private/apt" && mkdir -p "$private/apt/lists/partial" "$private/apt/archives/partial"
  private_apt update -qq || true
}

is_offered() { private_apt --simulate --no-install-recommends install "$1" &>/dev/null; }

# require_offered APT PACKAGE...
require_offered() {
  local complaint
  complaint=$("$1" --simulate --no-install-recommends install "${@:2}" 2>&1 >/dev/null) && return
  echo "$complaint" >&2
  give_up "apt cannot get all of: ${*:2}" \
    "Debian 12 has them. If apt is offline here, mend that and run this again." \
    "Else install LLVM and Clang $llvm another way, and put their llvm-config on PATH."
}

install_packages() {
  echo "bootstrap: installing $*"
  # One source that is out of order must not stop those that have the packages.
  as_root apt-get update -qq || true
  require_offered apt-get "$@"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# Those of these packages and their dependencies that are not installed. LLVM's parts find each
# other by relative paths, so all of them count.
packages_to_unpack() {
  local action package
  private_apt --simulate --no-install-recommends install "$@" | while read -r action package _; do
    [[ $action == Inst ]] || continue
    if [[ $package =~ (llvm|clang|libomp).*$llvm ]] ||
      ! dpkg-query -Wf '${Status}\n' "$package" 2>/dev/null | grep -q ' installed$'; then
      grep -qsxF "$package" "$private/unpacked" || echo "$package"
    fi
  done
}

# Packages expect to lie at /, beside those that are installed.
adapt_tree() {
  local link target library
  # An unpacked g++ looks for gcc's files in its own folder.
  if [[ -e $tree/usr/bin/g++ ]]; then
    cp -rsn /usr/lib/gcc "$tree/usr/lib" 2>/dev/null || true # some cps fail for what they skip
    ln -sf g++ "$tree/usr/bin/c++"
  fi
  find "$tree" -xtype l | while read -r link; do
    target=$(realpath -m "$link")
    target=${target#"$(realpath "$tree")"}
    if [[ -e $tree$target ]]; then ln -sfn "$tree$target" "$link"; else ln -sfn "$target" "$link"; fi
  done
  # LLVM's libraries look for theirs in LLVM's folder, so kparcc will need no LD_LIBRARY_PATH.
  mkdir -p "$tree/usr/lib/llvm-$llvm/lib"
  for library in "$tree"{,/usr}/lib/"$(cc -print-multiarch)"/*.so.*; do
    link=$tree/usr/lib/llvm-$llvm/lib/${library##*/}
    [[ ! -e $library || -e $link ]] || ln -sf "$library" "$link"
  done
  if [[ -e $tree/usr/bin/python3 && -e $tree/usr/bin/mypy ]]; then
    sed -i '1c #!/usr/bin/env python3' "$tree/usr/bin/mypy"
  fi
}

write_environment() {
  local usr
  printf -v usr %q "$tree/usr"
  cat >"$private/env" <<END
# Source this file to use the packages that ./bootstrap has unpacked.
export PATH=$usr/bin:\$PATH
export LD_LIBRARY_PATH=$usr/lib/llvm-$llvm/lib\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}
export PYTHONPATH=$usr/lib/python3/dist-packages\${PYTHONPATH:+:\$PYTHONPATH}
END
  # So that the machine's cc compiles C++ too.
  [[ ! -e $tree/usr/bin/g++ ]] || echo "export GCC_EXEC_PREFIX=$usr/lib/gcc/" >>"$private/env"
}

use_unpacked() {
  # shellcheck source=/dev/null
  [[ ! -e $private/env ]] || source "$private/env"
}

unpack_packages() {
  local packages archive
  echo "bootstrap: without root, so unpacking in build/packages: $*"
  read_package_lists
  require_offered private_apt "$@"
  mapfile -t packages < <(packages_to_unpack "$@")
  if ((${#packages[@]})); then
    (cd "$private/apt" && private_apt download -qq "${packages[@]}")
    for archive in "$private"/apt/*.deb; do dpkg-deb --extract "$archive" "$tree"; done
    adapt_tree
    write_environment
    printf '%s\n' "${packages[@]}" >>"$private/unpacked"
  fi
  rm -rf "$private/apt"
  use_unpacked
}
