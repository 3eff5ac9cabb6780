import { seededRandom } from "../../dist/policy/random.js";

const COUNT = 1000;
const PRODUCTS = ["Wool socks", "Desk lamp", "Green tea", "USB-C cable", "Notebook", "Rain jacket"];
const CITIES = ["Lyon", "Porto", "Leeds", "Malmö", "Gdańsk", "Turin"];

/** A thousand different orders in JSON, each of about `bytes`, such as a shop would send. */
export function orderPayloads(bytes) {
  const random = seededRandom(bytes);
  const below = (limit) => Math.floor(random() * limit);
  const pick = (choices) => choices[below(choices.length)];
  const id = (prefix) =>
    `${prefix}_${Array.from({ length: 16 }, () => below(36).toString(36)).join("")}`;

  function newOrder() {
    const order = {
      id: id("ord"),
      status: "paid",
      currency: "eur",
      created_at: new Date(1.79e12 + below(1e10)).toISOString(),
      customer: { id: id("cus"), email: `${id("user")}@example.com`, orders_count: below(40) },
      shipping: { city: pick(CITIES), postal_code: String(below(99_999)), method: "standard" },
      line_items: [],
    };
    while (JSON.stringify(order).length < bytes - 75) {
      order.line_items.push({
        id: id("li"),
        product_id: id("prod"),
        title: pick(PRODUCTS),
        quantity: 1 + below(4),
        unit_amount: below(20_000),
        taxable: random() < 0.9,
      });
    }
    return Buffer.from(JSON.stringify(order));
  }
  return Array.from({ length: COUNT }, newOrder);
}
