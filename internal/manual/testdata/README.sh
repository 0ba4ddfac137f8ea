# The reader's firmware is the example of four files, and their clang is the one of scripts/setup.
mkdir bin
ln -s "$(command -v clang-19)" bin/clang
PATH=$PWD/bin:$PATH
cat >Makefile <<'END'
build/fw.elf:
	mkdir -p build
	$(CC) -Oz $(wildcard examples/firmware/*.c) -o $@
test:
	build/fw.elf examples/firmware/script.txt
END

# The reader's single files.
mkdir include
cp examples/firmware/node.h include
cp examples/firmware/frame.c inflate.c
cp examples/firmware/sensor.c deflate.c
