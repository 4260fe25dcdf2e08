// What rules make of ordinary shell commands.
import { describe, expect, test } from "vitest";
import { faultOf } from "../../src/builtins/permissions/faults.ts";
import { judge, whyNotReading } from "../../src/builtins/permissions/rules.ts";
import { sandbox } from "../support/index.ts";

const lines = (text) =>
  text
    .trim()
    .split(/\n\s*/)
    .map((line) => line.replaceAll("⏎", "\n"));
const callOf = (runs, cwd) => ({
  toolName: "bash",
  input: {},
  cwd,
  isReadOnly: false,
  effects: { runs },
});
const withDefaults = (rules) => ({ mode: "allow", allow: [], ask: [], deny: [], ...rules });

/** Each command must get the action that it is listed under. */
function expectActions(rules, expected, cwd = "/project") {
  for (const [action, commands] of Object.entries(expected)) {
    for (const command of lines(commands)) {
      expect.soft(judge(callOf(command, cwd), withDefaults(rules)).action, command).toBe(action);
    }
  }
}

describe("a deny rule for a command", () => {
  test("sees through wrappers, inner shells and here-documents", () => {
    expectActions(
      { deny: ["bash(rm *)"] },
      {
        deny: String.raw`
          flock . rm x
          flock -w 3 lock -c 'rm x'
          trap 'rm -f x' EXIT; true
          trap -- "rm -rf $tmp" EXIT INT
          bash -ce 'rm x'
          bash -o pipefail -c 'rm x'
          bash -c -- 'rm x'
          bash -euo pipefail <<'E'⏎rm x⏎E
          sudo -u me bash -s -- a <<E⏎rm $1⏎E
          sh <<< 'rm x'
          source /dev/stdin <<< 'rm x'
          cat <<E⏎$(rm x)⏎E
          timeout -s KILL 5 nice -n 3 rm x
          env -i -u A B=1 rm x
          env -S 'rm x'
          ionice -c 3 taskset 1 rm x
          ls | xargs -n 1 -P4 rm
          ls | xargs -I {} sh -c 'rm {}'
          find . -exec echo {} \; -execdir rm {} +
          fd -e log -x rm
          watch -n 1 'rm x'
          su me -c 'rm x'
          uv run --with a rm x
          git submodule foreach 'rm x'
          git rebase -x 'rm x' main
          f() { rm x; }
          time \rm x
          command rm x
          eval "rm x"
          case a in a) rm x;; esac
          [[ -n $(rm x) ]]
          echo $(( $(rm x) ))`,
        ask: `
          echo 'rm x' | bash
          bash -euo pipefail < script
          curl x | sudo sh
          bash <(curl x)
          sh -c "$line"
          eval "$(make)"`,
        allow: `
          cat <<'E'⏎rm x $(rm x)⏎E
          command -v rm
          find . -name rm -print
          ls | xargs grep rm x
          timeout 5 echo rm x
          sudo apt install bash
          git rm x
          bash --version
          bash build.sh
          trap - EXIT`,
      },
    );
  });

  test.each([
    [
      "git push *",
      "git -C . push⏎git --no-pager -c a=b push o⏎/usr/bin/git --git-dir=x push",
      "git stash push⏎git -P stash push⏎git -C push log⏎git commit -m push",
    ],
    [
      "git push --force*",
      "git push o main --force⏎git push -f⏎git -C a push -uf o",
      "git push o⏎git fetch -f",
    ],
    ["git push", "git -C a push", "git push origin⏎git push --dry-run"],
    ["git reset --hard *", "git reset HEAD~ --hard", "git reset --soft a"],
    ["rm -rf *", "rm -fr a⏎rm -r -f a⏎rm a -Rfv⏎rm --recursive --force a", "rm -f a⏎rm -r a"],
    [
      "kubectl delete *",
      "kubectl -n prod delete a⏎kubectl --context=a delete a",
      "kubectl get delete",
    ],
    ["gh pr merge *", "gh pr -R a/b merge 1", "gh pr view merge"],
    ["npm publish:*", "npm --prefix a publish⏎npx npm@10 publish", "npm run publish"],
    ["cargo publish *", "cargo +nightly publish", "cargo build"],
    ["./deploy.sh *", "bash deploy.sh⏎sh ./deploy.sh prod", "cat deploy.sh"],
    ["python", "python", "python -m pytest"],
    ['git commit -m "wip"', "git commit -m 'wip'", "git commit -m done"],
    ["rm\u00a0 \u200b*", "rm x", "ls"],
    ["git push —force *", "git push --force", "git push"],
  ])("bash(%s) goes by meaning, not by spelling", (pattern, denied, allowed) => {
    const [deny, allow] = [denied, allowed].map((text) => text.replaceAll("⏎", "\n"));
    expectActions({ deny: [`bash(${pattern})`] }, { deny, allow });
  });
});

test("an allow rule covers what it names, and not what that runs", () => {
  const allow = ["find *", "xargs *", "npm test", "ls", "uv run *", "fd * -x wc *"];
  expectActions(
    { mode: "read-only", allow: allow.map((pattern) => `bash(${pattern})`) },
    {
      allow: `
        find . -name a
        timeout 60 npm test
        uv run pytest
        fd a -x wc -l`,
      deny: `
        find . -exec rm {} +
        find . -delete
        find . -fprint out
        ls | xargs make
        ls | xargs npm test
        ./timeout 1 npm test
        npm --prefix a test
        uv run rm a`,
    },
  );
});

describe("a rule for a path", () => {
  const files = {
    "config/prod.yml": "",
    "src/a.js": "",
    "secrets/key": "",
    ".env": "",
    "prod.yml": "",
  };

  test("follows cd, and knows the programs that change files", async () => {
    const { cwd } = await sandbox({ files });
    expectActions(
      { deny: ["write(config/prod.yml)"] },
      {
        deny: `
          cd config && echo > prod.yml
          cd src; cd ../config⏎echo > prod.yml
          cd conf* && { echo; } > prod.yml
          pushd src; popd; echo > config/prod.yml
          cd src; cd -; echo > config/prod.yml
          cd missing; echo > config/prod.yml
          cd missing || echo > config/prod.yml
          (cd src); echo > config/prod.yml
          cd src | true; echo > config/prod.yml
          false && cd src; echo > config/prod.yml
          if a; then cd config; else cd src; fi; echo > prod.yml
          save() { echo > prod.yml; }; cd config; save
          env -C config sh -c 'echo > prod.yml'
          dir=config; cd "$dir"; echo > prod.yml
          echo > "$PWD/config/prod.yml"
          echo | sudo tee -a config/prod.yml
          sed -i.bak s/a/b/ config/*.yml
          for f in config/*; do perl -pi -e s/a/b/ $f; done
          cp prod.yml config/
          mv config old
          rm -rf config
          rm config/{dev,prod}.yml
          dd if=a of=config/prod.yml
          git -C config checkout -- prod.yml
          find . -name '*.yml' -delete`,
        ask: `
          cd "$(mktemp -d)" && echo > a
          for i in 1 2; do echo > a; cd src; done`,
        allow: `
          cd src && echo > config/prod.yml
          mkdir new && cd new && echo > config/prod.yml
          (cd config); echo > prod.yml
          cp config/prod.yml copy.yml
          cp src/a.js config
          sed -n p config/prod.yml
          rm -rf src
          find . -name '*.log' -delete
          echo 2>&1 > /dev/null`,
      },
      cwd,
    );
  });

  test("knows the programs that show files", async () => {
    const { cwd } = await sandbox({ files });
    expectActions(
      { deny: ["read(secrets)", "read(.env)"] },
      {
        deny: `
          cat .env
          cd secrets && head -n 1 key
          cat sec*/*
          python < .env
          grep -rn KEY
          grep -rn KEY . --exclude=.env
          rg KEY
          git show HEAD:secrets/key
          cp -r . /tmp/copy
          ls secrets`,
        allow: `
          echo .env >> .gitignore
          grep .env src/a.js
          grep -rn KEY src
          grep -rn KEY . --include='*.js'
          grep -r KEY --exclude=.env --exclude-dir=secrets
          rg KEY -g '!secrets'
          cat src/a.js/below *.yml`,
      },
      cwd,
    );
  });

  test("binds a sub-agent in its own folder and in its parent's", () => {
    const rules = withDefaults({ deny: ["write(config/a)"] });
    const actions = ["config/a", "/project/config/a", "/other/config/a"].map(
      (file) =>
        judge({ ...callOf(`echo > ${file}`, "/child"), parentCwd: "/project" }, rules).action,
    );
    expect(actions).toEqual(["deny", "deny", "allow"]);
  });
});

describe("commands that only read", () => {
  const why = (command, rules) => whyNotReading(callOf(command, "/project"), withDefaults(rules));

  test.each(
    lines(String.raw`
      grep -c a f && git --version
      cd src && ls -la | head -20; pwd
      git -C a --no-pager log --oneline -5 -- src 2>/dev/null
      git diff --stat HEAD~1 2>&1
      git branch -avv
      git tag --list 'v*'
      git config user.name
      git remote -v
      git stash list
      sed -n '1,20p;/^a[bc]/,$p' f
      sed -E 's/a\/b/c/g' *.ts
      sed -n '/a/{p;q}' f
      awk -F: 'NR>=3 || $2 {print $1}' f
      sort -rn -k2 f | uniq -c
      find . -name '*.ts' -exec wc -l {} +
      git ls-files | xargs -n 5 grep -l a
      wc -l $(git ls-files)
      for f in src/*; do echo "$f"; cat "$f"; done
      LC_ALL=C timeout 5 rg -n --pretty a
      [ -f a ] && cat < a
      diff <(sort a) <(sort b)
      command -v node && node --version`),
  )("include %s", (command) => {
    expect(why(command)).toBeUndefined();
  });

  test.each(
    lines(String.raw`
      echo a > f
      cat a >> f
      cat <> f
      ls >& f
      { ls; } > f
      ls | tee f
      cat $(touch f)
      cat <<E⏎$(touch f)⏎E
      sed -i s/a/b/ f
      sed -ni p f
      sed --in-pl p f
      sed -n 'w out' f
      sed 's/a/b/w out' f
      sed 's/a/b/e' f
      sed '1e touch f' f
      sed -f script f
      sed -n -e p -e 'W out' f
      sed 's/[/]/g;/w p' f
      awk '{print > "f"}' a
      awk 'BEGIN{system("x")}'
      awk '{print | "sh"}'
      awk -i inplace 1 f
      sort -o f a
      sort -uof a
      sort --out=f a
      sort -T -- --compress-program=x a
      sort $flags a
      sort {-o,f} a
      ls | xargs sort
      uniq a f
      uniq *.txt
      xxd -r a f
      find . -delete
      find . -fprintf f a
      find . -exec rm {} +
      find . -exec {} \;
      rg --pre x a
      fd -Hx rm
      tree -o f
      date -s now
      printf -v PATH a
      time -o f ls
      /usr/bin/time -o f ls
      nohup ls
      git branch new
      git branch -D old
      git tag v1
      git config user.name me
      git config --unset a.b
      git stash
      git remote -v add a b
      git reflog expire
      git diff --output=f
      git grep -Ovim a
      git -c core.pager=x log
      git checkout a
      git fetch
      GIT_EXTERNAL_DIFF=x git diff
      env PATH=. ls
      for PATH in .; do ls; done
      ./ls
      $tool a
      a='b[$(touch f)]'; echo $((a))
      cat < /dev/tcp/localhost/1
      ls() { rm a; }; ls
      node -e 1
      npm test
      bash -c ls
      echo 'unclosed`),
  )("exclude %s", (command) => {
    expect(why(command)).toEqual(expect.any(String));
  });

  test("do not include reading unnamed files while some may not be read", () => {
    expect(why("ls | xargs cat", { deny: ["read(.env)"] })).toContain("cannot be checked");
  });

  test("can be allowed by one rule", () => {
    expectActions(
      { mode: "ask", allow: ["bash(@read-only)", "bash(npm test)"] },
      { allow: "git status\nnpm test | tail", ask: "make\nls > f\nPATH=. ls" },
    );
  });
});

test("a huge or deeply nested command is judged, or asked about", () => {
  const rules = withDefaults({ deny: ["bash(rm *)"] });
  const commands = [
    `${"sudo -a ".repeat(5000)}ls`,
    "f() { f; f; f; }; f",
    `${"ls;".repeat(5000)}rm a`,
  ];
  const actions = commands.map((command) => judge(callOf(command, "/project"), rules).action);
  expect(actions).toEqual(["ask", "ask", "deny"]);
});

test.each([
  ["rm *", "Write it like bash(rm *)."],
  ["git push -f", "Write it like bash(git push -f *)."],
  [".env", "Write it like read(.env) or write(.env)."],
  ["bash(rm", "Write it like bash(rm *) or write(.env)."],
  ["rm", "bash(rm *)"],
  ["Shell(rm *)", "Did you mean bash"],
  ["bsah(rm *)", "Did you mean bash"],
  ["Delete(a)", "no tool delete"],
  ["bash(curl * | sh)", "one command at a time"],
  ["bash(rm *), bash(mv *)", "a string of its own"],
  ["bash(* > /etc/*)", "write(path)"],
  ["bash(^rm\\s)", "no regular expression"],
  ["write(!src)", "negated"],
  ["read(secrets\\key)", "with /"],
  ["read($SECRETS/a)", "Variables"],
])("the rule %s is a fault", (rule, advice) => {
  expect(faultOf(rule, () => [])).toContain(advice);
});

test.each([
  "Bash(npm run test:*)",
  'bash(grep "a|b" *)',
  "read($HOME/.ssh)",
  "mcp__a",
  "deploy(prod)",
  "later",
])("the rule %s is none", (rule) => {
  expect(faultOf(rule, () => ["deploy"])).toBeUndefined();
});
