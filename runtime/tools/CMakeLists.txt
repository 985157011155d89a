target_sources(kpar PRIVATE)
