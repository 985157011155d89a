// Characters have the host's encoding, constants its precision, and locals its initial value.
//
// RUN: %same %s -fexec-charset=ISO-8859-15 -fsingle-precision-constant -ftrivial-auto-var-init=zero
#include <stdio.h>
#include <string.h>

enum { ACUTE = 'é' };
static const char currencies[] = "€\xa3\\u00e9\u00e9";

static int unset_sum(int n) {
  int fixed[8], variable[n], sum = 0;
  for (int k = 0; k < n; k++) sum += fixed[k] + variable[k];
  for (int k = 0; k < n; k++) *(volatile int *)&fixed[k] = *(volatile int *)&variable[k] = k + 1;
  return sum;
}

int main(void) {
  double out[2][8];
#pragma kpar parallel_for
  for (int i = 0; i < 2; i++) {
    out[i][0] = ACUTE;
    out[i][1] = currencies[i];
    out[i][2] = sizeof currencies;
    out[i][3] = (double)strlen(&"déjà"[i]);
    out[i][4] = sizeof u8"é" + L'é';
    out[i][5] = 0.1 * (i + 1);
    out[i][6] = unset_sum(8);
    out[i][7] = unset_sum(7 + i);
  }
  for (int i = 0; i < 2; i++)
    for (int k = 0; k < 8; k++) printf("%.17g\n", out[i][k]);
}
