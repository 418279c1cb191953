#!/usr/bin/env bash
# files_test.sh ON_BACKEND BACKEND DEMO H5DUMP: the demo on real files, and on files that it must refuse.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
demo=("$(readlink -f "$1")" "$2" "$(readlink -f "$3")")
h5dump=$4
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
cp "$here/gauges.nc" .

fail() {
  echo "FAILED: $*"
  cat said
  exit 1
}

# power_is VALUES [H5DUMP_OPTION...]
power_is() {
  "$h5dump" -d /power "${@:2}" -y -w 0 -m "${format:-%.2f}" -o values spectra.h5 >/dev/null
  local values
  values=$(tr -s ',\n ' ' ' <values | sed 's/-nan/nan/g; s/\.00//g')
  [[ $values == " $1" || $values == " $1 " ]] || fail "the power is$values, not $1"
}

# [file=FILE] gives DATASET MISSING VALUES
gives() {
  "${demo[@]}" "${file:-gauges.nc}" "$1" >said 2>&1 || fail "$1 is refused"
  grep -qF "Missing samples: $2." said || fail "$1 has $2 missing samples"
  power_is "$3"
}

# refuses MESSAGE ARGUMENT...
refuses() {
  ! "${demo[@]}" "${@:2}" >said 2>&1 || fail "${*:2} is accepted"
  grep -qF "$1" said || fail "${*:2} does not give: $1"
  ! grep -q HDF5-DIAG said || fail "HDF5 prints its stack"
  cmp -s spectra.h5 kept.h5 || fail "${*:2} spoils the earlier result"
  [[ ! -e spectra.h5.partial ]] || fail "${*:2} leaves a draft behind"
}

"${demo[@]}" >said 2>&1 || exit
grep -qF '250 signals of 1000 samples, in 4 chunks. Missing samples: 10.' said || fail "the sample"
[[ $(head -c 2 spectra.bmp) == BM ]] || fail "there is no picture"
# The mean, the tone and its harmonic of the first signal, and the tone in two later chunks.
power_is '400 4 0 0.25' -s 0,0 -S 1,20 -c 1,4
power_is 4 -s 150,110 -c 1,1
power_is 4 -s 200,180 -c 1,1

gives plain 1 '25 0 2.25 0 0 0 0 0 0 1 4 0 0 0 0'
gives /packed 9 '25 0 2.25 0 0 0 0 0 0 1 nan nan nan nan nan'
gives marked 4 '25 0 2.25 0 0 0 0 0 0 0 4 0 0 0 0'
gives bytes 0 '25 0 2.25 0 0 0 0 0 0 0 4356 0 0 0 0'
# netCDF's default fill value marks a gap, but not in bytes, nor where a _FillValue replaces it.
for type in short ushort int uint int64 uint64; do gives "gap_$type" 1 '25 0 2.25 0 0'; done
gives gap_ubyte 0 '16256.25 0 0 0 16256.25'
format=%.0f gives declared 0 '0 0 0 0 1073676289'
# Nor in plain HDF5. h5py wrote this file: f['lowest'] = numpy.int16([[-32767, 32767]])
file=$here/plain.h5 format=%.0f gives lowest 0 '0 1073676289'
# This variable has the name of a dimension.
gives depth 0 '25 0 2.25 0 0'
grep -qF '1 signal of 8 samples, in 1 chunk.' said || fail "one signal and one chunk are not singular"
# ncgen pads every variable, so Python's netCDF4 wrote this file. Both its dimensions are unlimited.
# It holds ones: 2 x 4 in full, 1 x 4 in few_rows and 2 x 2 in inner/few_samples.
file=$here/uneven.nc gives full 0 '1 0 0 1 0 0'
# Doubles that a float cannot hold: a small wave on a large mean, and one whose square is too small.
"${demo[@]}" gauges.nc steady >said 2>&1 || fail "steady is refused"
power_is '0 2.25 0 0' -s 0,1 -c 1,4
"${demo[@]}" gauges.nc faint >said 2>&1 || fail "faint is refused"
format=%.2e power_is 2.25e-60 -s 0,2 -c 1,1

cp spectra.h5 kept.h5
refuses 'there is no dataset level' gauges.nc level
refuses '/packed (3 x 8)' gauges.nc /no/such/group
refuses 'there is no dataset /.' gauges.nc /
refuses 'there is no dataset quality' gauges.nc quality # the name of a type
# h5py wrote this file. Its only entry is a link into a file that is missing.
refuses 'cannot open moved, which may be a broken link' "$here/link.h5" moved
refuses '/moved (unreadable)' "$here/link.h5" other
refuses 'has the shape 2 x 3 x 8, but must have two dimensions' gauges.nc cube
refuses 'has the shape 8, but must have two dimensions' gauges.nc time
refuses 'must have at least one signal' gauges.nc empty
refuses 'shorter than its unlimited dimension: only 1 x 4 of its 2 x 4' "$here/uneven.nc" few_rows
refuses 'shorter than its unlimited dimension: only 2 x 2 of its 2 x 4' "$here/uneven.nc" inner/few_samples
refuses 'scale_factor holds 2 numbers, but must hold one' gauges.nc scales
refuses 'add_offset holds 3 numbers, but must hold one' gauges.nc offsets
refuses 'names holds text' gauges.nc names
HDF5_PLUGIN_PATH=$folder refuses 'filter 32015' gauges.nc plugin
refuses 'No such file' absent.nc plain
refuses 'is not a file' . plain
refuses 'is not a readable HDF5 or netCDF-4 file' "$here/gauges.cdl" plain
head -c 3000 gauges.nc >cut.nc
refuses truncated cut.nc plain
printf 'CDF\1\0\0\0\0' >classic.nc
refuses 'nccopy -k nc4' classic.nc plain
refuses 'would replace ./spectra.h5' ./spectra.h5 power
cp gauges.nc spectra.bmp
refuses 'would replace spectra.bmp' spectra.bmp plain
cmp -s gauges.nc spectra.bmp || fail "the picture replaces the input"
refuses 'give a file and the name of a dataset' gauges.nc
