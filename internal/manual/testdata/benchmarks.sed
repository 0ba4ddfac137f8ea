# The stand-ins of benchmarks.sh take the places of lists.
s/CFLAG\.\.\./-DNDEBUG/
s/ ?(-- )?ARG\.\.\.//
s/("|\.c|\.toml)\.\.\./\1/g
s/ \.\.\.//g
s/-peer RELEASE/-peer attune/
s/(bench faults .*)FILE\.c/\1examples\/firmware\/sensor.c/
s/internal\/bench\/peers\/hotspot\.toml/SPACE.toml/

# YAHPO Gym has one stand-in, which needs the library onnx.
s/^micromamba create .*/& onnx; peers\/bin\/python internal\/manual\/testdata\/surrogate.py/
s/rbv2_xgboost:16:acc/rbv2_rpart:1:acc/
s/(mixed_race\.py) .*/\1 1 rbv2_rpart:acc/

# CI's next step runs the tests of the ranking just as they are here, so they need only exist.
s/(internal\/ranking) -run (.*) -v/\1 -list \2 | grep Test/

# Each benchmark is as short as it can be.
s/( -trials) [0-9]+/\1 3/
s/(bench guidance) -trials 3/\1 -trials 1/
s/(bench waiting) -trials 3/\1 -trials 20/
s/(bench curves .* -time) [0-9]+s/\1 10s/
s/bench blas/& -trials 2/
s/( -(seeds|csmith|rounds)) [0-9]+/\1 1/
s/( -wait) [0-9.]+/\1 0.01/
s/mixed\.py .*/& --seeds 1 --trials 14/
s/(bench (workers|ceiling) .*) -slots [0-9]+/\1 -slots 2/
s/(bench (workers|ceiling|placebo) .*) [0-9]+$/\1 1/
s/(bench resume) .*/\1 100/
s/[0-9]+x[0-9]+x[0-9]{3,}/16x16x16/g
s/( 16x16x16)+/\1/
s/ untuned 16x16x16//
s/KILLS=[0-9]+/KILLS=1/
s/-benchtime [0-9]+x -count [0-9]+/-benchtime 300x/

# A pattern that matches no test or benchmark is a fault.
s/^go test .* -bench .*/& | grep '^Benchmark'/
/-bench/! s/go test .* -run .*/& | grep '^ok' | grep -v 'no tests to run'/
