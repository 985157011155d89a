# The client behind KPAR_TUNE.
target_sources(kpar PRIVATE axis.c problems.c replace.c search.c tuner.c tuning_file.c)
