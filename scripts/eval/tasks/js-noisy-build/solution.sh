sed -i.bak 's/anzahl/count/' locales/de.json
rm locales/de.json.bak
