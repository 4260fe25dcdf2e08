rm -f greet ./*.o
make
test "$(./greet)" = "Hello, world"
make clean
for made in greet main.o words.o; do test ! -e "$made"; done
test -f main.c
