import fc from "fast-check";

/** Text made of these parts in any order, with one way of cutting it into chunks. */
export const chunkedText = (parts, maxLength = 30) =>
  fc
    .tuple(
      fc.array(fc.constantFrom(...parts), { maxLength, size: "max" }),
      fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }),
    )
    .map(([chosen, sizes]) => {
      const left = [...chosen.join("")];
      const chunks = [];
      while (left.length > 0)
        chunks.push(left.splice(0, sizes[chunks.length % sizes.length]).join(""));
      return chunks;
    });
