sed -i.bak 's/^greet: main.o/& words.o/' Makefile
printf '\nclean:\n\trm -f greet *.o\n' >> Makefile
