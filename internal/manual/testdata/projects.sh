# The reader's project has one file, and builds both with make and with CMake.
cp examples/firmware/{frame.c,node.h} .
printf 'frame.o: frame.c\n' >Makefile
printf 'cmake_minimum_required(VERSION 3.21)\nproject(mine C)\nadd_library(mine frame.c)\n' >CMakeLists.txt
