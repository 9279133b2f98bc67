#!/usr/bin/env bash
# Usage: diff-rules.sh REVISION FOLDER
# Prints, as Markdown, what each rule in FOLDER answers differently than at REVISION.
# A changed answer is news and not a failure. It fails if `rulec diff` cannot run.
set -euo pipefail
base=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
failed=0
# GitHub drops a job's summary of over 1 MiB whole. What does not fit goes to the log, on stderr.
room=1000000
left_out=0

quoted() { sed 's/^/    /'; }

compare() {
  local status=0
  rulec diff --format markdown -- "$1@$base" "$2" >"$scratch/out" 2>"$scratch/err" || status=$?
  if [[ -s $scratch/out ]]; then
    cat "$scratch/out"
  else
    printf '### Not compared\n\n'
    { echo "$2" && cat "$scratch/err"; } | quoted
  fi
  ((status <= 1)) || failed=1
}

git diff --name-status --relative --find-renames -z "$base" -- ":(icase)$2/*.rule" >"$scratch/list"
[[ -s $scratch/list ]] || echo "No rule's file changes."
while IFS= read -r -d '' change && IFS= read -r -d '' path; do
  case $change in
    A) printf '### New rule\n\n' && quoted <<<"$path" ;;
    D) printf '### Deleted rule\n\n' && quoted <<<"$path" ;;
    R*) IFS= read -r -d '' renamed && compare "$path" "$renamed" ;;
    *) compare "$path" "$path" ;;
  esac >"$scratch/section"
  echo >>"$scratch/section"
  size=$(wc -c <"$scratch/section")
  if ((size <= room)); then
    room=$((room - size))
    cat "$scratch/section"
  else
    left_out=$((left_out + 1))
    cat "$scratch/section" >&2
  fi
done <"$scratch/list"
((left_out == 0)) || printf '### Not shown\n\nChanged rules that only the log has room for: %s.\n' "$left_out"
exit "$failed"
