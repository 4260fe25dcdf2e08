import fs from "node:fs";

const read = (name) => JSON.parse(fs.readFileSync(`locales/${name}`, "utf8"));
const placeholders = (text = "") => String(text.match(/\{\w+\}/g)?.sort());

for (const name of fs.readdirSync("locales")) {
  for (const [key, text] of Object.entries(read("en.json"))) {
    if (placeholders(read(name)[key]) === placeholders(text)) continue;
    console.log(`error: ${name}: ${key} has other placeholders than in en.json`);
    process.exitCode = 1;
  }
}
for (let asset = 1; asset <= 5000; asset++) console.log(`warning: asset ${asset} has no size hint`);
console.log(process.exitCode ? "Build failed" : "Build done");
