#!/usr/bin/env bash
# Usage: gate-trial.sh BUILD_FOLDER [COMPARISONS]
# Counts how often "diff --fail-above 10%" fails unchanged code, and how often it catches a planted lock, over real
# Maven Surefire runs of java-tests/gate. Each comparison adds three runs, of about five seconds each.
set -euo pipefail

build=$(realpath "$1") count=${2:-30}
scripts=$(dirname "$(realpath "$0")")
"$scripts/install-packages.sh" maven
rm -rf "$build/gate" && mkdir -p "$build/gate" && cd "$build/gate"
for side in base same planted; do
    cp -r "$scripts/../java-tests/gate" "$side"
done
sed -i 's/private int askTaxService/private synchronized int askTaxService/' planted/src/main/java/com/acme/orders/Orders.java

for ((run = 0; run < count; run++)); do
    for side in base same planted; do
        mvn -q -f "$side" test -DargLine="-agentpath:$build/libjlockprof.so=file=$PWD/fork-$side-$run-%p.json" &>maven.log
        "$build/jlockprof" report "fork-$side-$run"-*.json -o "$side-$run.json" 2>/dev/null
    done
done

# failures SIDE RUNS: comparisons of several runs share some with their neighbours.
failures() {
    local failed=0 first run status before after
    for ((first = 0; first < count; first++)); do
        before=() after=() status=0
        for ((run = first; run < first + $2; run++)); do
            before+=("base-$((run % count)).json") after+=("$1-$((run % count)).json")
        done
        "$build/jlockprof" diff "${before[@]}" --vs "${after[@]}" --fail-above 10% >"diff-$1-$2-$first.txt" || status=$?
        ((status < 2)) || exit "$status"
        failed=$((failed + status))
    done
    echo "$failed"
}

for runs in 1 3; do
    alarms=$(failures same "$runs")
    caught=$(failures planted "$runs")
    echo "$runs a side: $alarms false alarms in $count; planted lock caught in $caught of $count"
done
