// Writes the GGUF format, version 3, with 32-bit floats for every tensor.
const ALIGNMENT = 32;
const TYPE_CODES = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8 };
const ARRAY_CODE = 9;
const FLOAT_TENSOR = 0;

const bytesOf = (typed) => Buffer.from(typed.buffer);
const uint64 = (value) => bytesOf(BigUint64Array.of(BigInt(value)));
const ENCODERS = {
  uint32: (value) => bytesOf(Uint32Array.of(value)),
  int32: (value) => bytesOf(Int32Array.of(value)),
  float32: (value) => bytesOf(Float32Array.of(value)),
  bool: (value) => Buffer.of(Number(value)),
  string: (value) => Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]),
};
const { uint32, string } = ENCODERS;

function aligned(bytes) {
  return Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);
}

function field([key, [type, value]]) {
  const encode = ENCODERS[type];
  const code = uint32(TYPE_CODES[type]);
  if (!Array.isArray(value)) return [string(key), code, encode(value)];
  return [string(key), uint32(ARRAY_CODE), code, uint64(value.length), ...value.map(encode)];
}

/** `metadata` maps a key to `[type, value]`, and `tensors` a name to `{ shape, values }`. */
export function gguf(metadata, tensors) {
  const fields = Object.entries(metadata);
  const named = Object.entries(tensors);
  const header = [Buffer.from("GGUF"), uint32(3), uint64(named.length), uint64(fields.length)];
  header.push(...fields.flatMap(field));

  const data = [];
  let offset = 0;
  for (const [name, { shape, values }] of named) {
    header.push(string(name), uint32(shape.length), ...shape.map(uint64));
    header.push(uint32(FLOAT_TENSOR), uint64(offset));
    data.push(aligned(bytesOf(values)));
    offset += data.at(-1).length;
  }
  return Buffer.concat([aligned(Buffer.concat(header)), ...data]);
}
