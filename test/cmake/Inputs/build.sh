#!/usr/bin/env bash
# Builds the project beside this script in the folder $1, with the other arguments for cmake. Checks
# that its kernel is translated, that a second build does nothing and that a header edit rebuilds.
set -euxo pipefail
inputs=$(dirname "$0")
rm -rf "$1" && mkdir -p "$1/the source" && cd "$1" && shift

cp "$inputs/CMakeLists.txt" "$inputs/../../driver/Inputs/calls_total.c" "the source"
sed 's/sum += i/sum += FACTOR * i/; 1i #include "factor.h"' \
  "$inputs/../../driver/Inputs/total.c" >"the source/total.c"
echo '#define FACTOR 1' >"the source/factor.h"

cmake -S "the source" -B build "$@"
cmake --build build
build/program | grep -x 'sum 4950'
KPAR_PROFILE=1 build/program 2>&1 | grep 'total@total.c'
readelf -d build/program | grep 'NEEDED.*libkpar'

cmake --build build | tee log
test "$(grep -cE 'Building|Linking' log)" = 0

echo '#define FACTOR 2' >"the source/factor.h"
cmake --build build
build/program | grep -x 'sum 9900'
