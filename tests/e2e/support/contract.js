// Holds replies to the server's own OpenAPI document. A member that the document does not describe is an error here.
import assert from "node:assert/strict";
import Ajv from "ajv/dist/2020.js";

function closed(_, value) {
  return value?.type === "object" && value.properties ? { additionalProperties: false, ...value } : value;
}

export class Contract {
  /** The names of the operations that have had a successful reply checked. */
  seen = new Set();

  constructor(text) {
    const document = JSON.parse(text.replaceAll("#/components/", "api#/components/"), closed);
    this.ajv = new Ajv({ strict: false, formats: { "date-time": /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/ } });
    this.ajv.addSchema({ components: document.components }, "api");
    this.operations = Object.entries(document.paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({
        ...operation,
        path,
        method: method.toUpperCase(),
        pattern: new RegExp(`^${path.replace(/{\w+}/, "[^/]+")}$`),
      })),
    );
  }

  /** `schema` may also be an object's name. */
  assertFits(schema, json, what = schema) {
    const validate =
      typeof schema === "string" ? this.ajv.getSchema(`api#/components/schemas/${schema}`) : this.ajv.compile(schema);
    assert.ok(validate(json), `${what}: ${JSON.stringify(validate.errors)}`);
  }

  check(method, path, { status, headers, text, json }) {
    const operation = this.operations.find((each) => each.method === method && each.pattern.test(path));
    const what = `${method} ${path}, status ${status}`;
    if (!operation) return assert.ok(status === 404 || status === 405, `${what} is not described`);
    const { content } = operation.responses[status] ?? operation.responses.default;
    if (status < 300) this.seen.add(operation.operationId);
    if (!content) return assert.equal(text, "", what);
    const media = content[headers.get("content-type")?.split(";")[0]];
    assert.ok(media, `${what} has a type that is not described`);
    if (media.schema) this.assertFits(media.schema, json, what);
  }
}
