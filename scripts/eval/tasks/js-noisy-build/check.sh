cmp build.mjs "$TASK/start/build.mjs"
cmp locales/en.json "$TASK/start/locales/en.json"
grep -F '{count} ungelesene Nachrichten' locales/de.json
node build.mjs > /dev/null
