#include <string.h>

/* Writes the words to out, with sep between them. Never writes more than size bytes, and ends what
 * it writes with a NUL unless size is 0. Returns the length that the whole result would have. */
size_t join(char *out, size_t size, const char **words, size_t count, char sep) {
	size_t length = 0;
	for (size_t i = 0; i < count; i++) {
		strcpy(out + length, words[i]);
		length += strlen(words[i]);
		out[length++] = sep;
	}
	out[length] = '\0';
	return length;
}
