# Prints the packed size of the firmware's sources. A pipe would hide a failure
# of xz, and a size of 0 would win.
set -e
packed=$(mktemp)
trap 'rm -f "$packed"' EXIT
cat ../firmware/*.c | xz --format=raw --lzma2="$1" >"$packed"
echo "{\"bytes\": $(wc -c <"$packed")}"
