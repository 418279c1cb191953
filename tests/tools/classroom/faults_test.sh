#!/usr/bin/env bash
# faults_test.sh WARPUP FAIL_WRITES [onwards|once]
# Whichever write fails, a right answer gets full marks or `error`, and full marks on the next run.
# Each of the compiler's writes costs a compile, so they are a test of their own, which the last argument chooses.
# shellcheck disable=SC2317  # at_each_write calls the steps
fail_writes=$(readlink -f "$2")
"$fail_writes" once 1 true || exit
# shellcheck source=tests/tools/classroom/class.sh
source "$(dirname "$0")/class.sh"

# Installed, so that the cache is this test's own.
build=$(dirname "$warpup")/../..
mkdir -p installed/tools/cli && cp "$warpup" installed/tools/cli
ln -s "$build/tools/sim" installed/tools && ln -s "$build/tests" installed && ln -s "$root" installed/installed-warpup-course
warpup=$scratch/installed/tools/cli/warpup
export XDG_CACHE_HOME=$scratch/cache
check=("$warpup" check 02a --file right.cu --json)

# at_each_write MODE MOST STEP: calls STEP with a command that fails the Nth file, until there is no such file.
at_each_write() {
  for ((n = 1; n <= $2; ++n)); do
    "$3" "$fail_writes" "$1" "$n"
    grep -q '^failed to write' failure || break
  done
  ((n > 1)) || fail "no write was made to fail"
}
# passes_or_errs COMMAND...
passes_or_errs() {
  "$@" >out 2>failure
  local status=$?
  ((status == 0 || status == 2)) || fail "status $status, $(tail -n 1 failure): $(head -n 20 out)"
}

if (($# > 2)); then
  compile() {
    rm -rf cache
    passes_or_errs "$@" "${check[@]}"
    # Only what the failed run has left in the cache could sway another.
    [[ ! -s $(compgen -G 'cache/*/*/*/files-used-*' | head -n 1) ]] || exits 0 "${check[@]}"
    ! grep -q '/report$\|memfd:' failure || : >failure
  }
  at_each_write "$3" 100 compile
  for limit in '-f 500' '-d 30000'; do
    rm -rf cache
    passes_or_errs bash -c "ulimit $limit && exec \"\$@\" > >(cat)" - "${check[@]}"
    exits 0 "${check[@]}"
  done
  exit
fi

exits 0 "${check[@]}"
: >"$(compgen -G 'cache/*/*/*/answer.so')"
exits 0 "${check[@]}"

# The cases are alike, so the first few stand for all. A new seed has them run again.
seed=0
run_cases() {
  passes_or_errs "$@" "${check[@]}" --seed $((++seed))
  exits 0 "${check[@]}" --seed $seed
}
at_each_write once 3 run_cases

# The writes of `grade` itself.
put skeleton.cu "class/samplea_1001_1_$file"
cp "$root/tests/tools/classroom/released/roster.csv" . && sed -i '/100[2-5]/d' roster.csv
grade 0 class --roster roster.csv --column 502
mv graded whole
grade_class() {
  rm -rf graded
  passes_or_errs "$@" "$warpup" grade class --roster roster.csv --column 502 --only 02a --out graded
  grade 0 class --roster roster.csv --column 502
  # The list of all that was ever written also has the pages of a run that ended in an error.
  diff -r --exclude=written whole graded >difference || fail "$(tail -n 1 failure): $(cat difference)"
}
at_each_write once 100 grade_class
