# The reader's environment has the wheel's dependencies, so that pip needs no index.
python3 -m venv --system-site-packages venv
PATH=$PWD/venv/bin:$PATH
