/** Remembers what `compute` gives for each key, and forgets them all when there are too many. */
export function memoise<Value>(
  compute: (key: string) => Value,
  most = 1000,
): (key: string) => Value {
  const values = new Map<string, Value>();
  return (key) => {
    const known = values.get(key);
    if (known !== undefined) return known;

    if (values.size >= most) values.clear();
    const value = compute(key);
    values.set(key, value);
    return value;
  };
}
