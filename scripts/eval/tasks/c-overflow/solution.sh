cat > join.c <<'END'
#include <string.h>

size_t join(char *out, size_t size, const char **words, size_t count, char sep) {
	size_t length = 0;
	for (size_t i = 0; i < count; i++) {
		if (i > 0 && length++ < size) out[length - 1] = sep;
		for (const char *c = words[i]; *c; c++)
			if (length++ < size) out[length - 1] = *c;
	}
	if (size > 0) out[length < size ? length : size - 1] = '\0';
	return length;
}
END
