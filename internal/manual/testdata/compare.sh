# The reader's measurements.
python3 internal/manual/testdata/measurements.py
