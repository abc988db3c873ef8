// Parses each event, and writes the kind and amount of the large ones.
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { event, amount } = JSON.parse(line);
  if (amount >= 900) process.stdout.write(`${event}\t${amount.toFixed(2)}\n`);
});
