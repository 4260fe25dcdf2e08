// Preloaded into a program, writes what it used to the file USAGE_REPORT as it exits. Linux only.
const fs = require("node:fs");

process.on("exit", () => {
  const { userCPUTime, systemCPUTime } = process.resourceUsage();
  // Not maxRSS, which starts at the size of the process that started this one.
  const [, peakKilobytes] = /VmHWM:\s*(\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"));

  const usage = { cpu: (userCPUTime + systemCPUTime) / 1000, megabytes: peakKilobytes / 1024 };
  fs.writeFileSync(process.env.USAGE_REPORT, JSON.stringify(usage));
});
