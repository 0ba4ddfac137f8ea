# Small programs and a small table stand for the benchmarks' inputs.
for name in FILE sqlite3 zran gznorm; do
  cp examples/programs/coins.c $name.c
done
cp examples/programs/random.h .
arm-none-eabi-gcc -O2 --specs=rdimon.specs FILE.c -o PROGRAM

cat >PROBLEM.toml <<'END'
evaluator = {use = "rtl", sources = ["sum.c"]}
objective.minimize = "size"
END
echo 'int main(int n, char **v) { return n > 5; }' >sum.c

cat >TABLE.toml <<'END'
evaluator = {use = "table", file = "table.csv", metrics = ["time"]}
objective.minimize = "time"
END
awk 'BEGIN { print "a,b,time"; for (a = 1; a <= 16; a++) for (b = 1; b <= 16; b++) print a "," b "," 1 + (a - 5) ^ 2 + b }' >table.csv

cat >SPACE.toml <<'END'
evaluator = {use = "command", run = ["echo", "{a}", "{b}"]}
objective.minimize = "value"
param = [{name = "a", min = 1, max = 9}, {name = "b", min = 1, max = 9}]
space.constraints = ["a * b <= 32"]
END

export YAHPO_DATA=$PWD/yahpo
