target_sources(kpar PRIVATE strided.c view.c)
