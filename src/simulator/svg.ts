type Attributes = Record<string, string | number>;

export function element(name: string, attributes: Attributes, ...children: string[]): string {
  const written = Object.entries(attributes).map(([key, value]) => {
    return ` ${key}="${typeof value === "number" ? coordinate(value) : escapeXml(value)}"`;
  });
  return `<${name}${written.join("")}>${children.join("\n")}</${name}>`;
}

export function text(x: number, y: number, className: string, content: string): string {
  return element("text", { x, y, class: className }, escapeXml(content));
}

export function coordinate(value: number): number {
  return Math.round(value * 10) / 10;
}

export function escapeXml(content: string): string {
  return content.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
