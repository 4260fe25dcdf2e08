greet: main.o
	$(CC) -o $@ $^

%.o: %.c
	$(CC) -c $<
