for (int i = 0; i < N; i++) a[i] += i;
