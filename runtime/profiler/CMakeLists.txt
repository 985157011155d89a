# The client behind KPAR_PROFILE.
target_sources(kpar PRIVATE advice.c page.c profile.c profiler.c table.c timing.c trace.c traffic.c)
