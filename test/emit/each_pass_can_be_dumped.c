// DEFINE: %{dump} = %kparcc --kpar-emit=cuda %s 2>&1 >/dev/null --kpar-dump
// RUN: %{dump}=parse | FileCheck %s --check-prefix=PARSE --implicit-check-not=step
// RUN: %{dump}=groups | FileCheck %s --check-prefix=GROUPS --implicit-check-not=barrier
// RUN: %{dump}=barriers | FileCheck %s --check-prefix=BARRIERS
// RUN: not %{dump}=paint | FileCheck %s --check-prefix=UNKNOWN

// PARSE: function shift
// PARSE-NEXT: block
// PARSE-NEXT: directive team
// GROUPS: kernel shift@
// GROUPS: step once
// GROUPS-NEXT: evaluate (assign (element (decay row) 0) (cast 'double' (load t)))
// BARRIERS: scratch row, 64UL bytes
// BARRIERS: step by-all after-barrier
// BARRIERS-NEXT: parallel
// UNKNOWN: there is no pass 'paint'; the passes are parse, check,
void shift(double (*out)[8], int n) {
#pragma kpar team
  for (int t = 0; t < n; t++) {
    double row[8];
    row[0] = t;
#pragma kpar parallel_for
    for (int i = 0; i < 8; i++) out[t][i] = row[0] + i;
  }
}
