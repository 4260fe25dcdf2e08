cat > check.c <<'END'
#include <assert.h>
#include <string.h>

size_t join(char *, size_t, const char **, size_t, char);

int main(void) {
	const char *words[] = {"ab", "", "cde"};
	for (size_t size = 0; size < 12; size++) {
		char out[32];
		memset(out, '#', sizeof out);
		assert(join(out, size, words, 3, ',') == 7);
		for (size_t i = size; i < sizeof out; i++) assert(out[i] == '#');
		if (size == 0) continue;

		size_t kept = size > 7 ? 7 : size - 1;
		assert(out[kept] == '\0' && memcmp(out, "ab,,cde", kept) == 0);
	}
	char empty[2] = "#";
	assert(join(empty, 2, words, 0, ',') == 0 && empty[0] == '\0');
}
END
cc -o check check.c join.c
./check
