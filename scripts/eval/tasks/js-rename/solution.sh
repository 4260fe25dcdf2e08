sed -i.bak -E 's/fetchUser([^R])/loadUser\1/g' src/users.mjs src/pages/*.mjs
rm src/*.bak src/pages/*.bak
