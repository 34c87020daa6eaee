import { create, type DescField, type JsonValue, mergeFromJson, ScalarType } from "@bufbuild/protobuf";
import { type Options, OptionsSchema } from "@grnforge/client/gateway/v1/options_pb";

/** The fields on the path of an option such as `single-view.trees`. */
function pathOf(option: string): (DescField | undefined)[] {
  const [owner, name] = option.replaceAll("-", "_").split(".");
  const method = OptionsSchema.fields.find((field) => field.name === owner);
  return [method, method?.message?.fields.find((field) => field.name === name)];
}

/** The values that an option can have, each with its wording, if they are few. */
export function choicesOf(option: string): [string, string][] | undefined {
  const [, field] = pathOf(option);
  if (field?.scalar === ScalarType.BOOL) return ["true", "false"].map((value) => [value, value]);
  return field?.enum?.values
    .filter((value) => value.number)
    .map((value) => [value.name, value.localName.toLowerCase().replaceAll("_", "-")]);
}

/** The server checks the values' ranges. */
export function optionsOf(texts: [name: string, text: string][]): Options {
  const options = create(OptionsSchema);
  for (const [name, text] of texts) {
    const [method, field] = pathOf(name);
    const value: JsonValue = field?.scalar === ScalarType.BOOL ? text === "true" : text;
    try {
      mergeFromJson(OptionsSchema, options, { [method?.name ?? name]: { [field?.name ?? name]: value } });
    } catch {
      throw new Error(`${name}: "${text}" is not a ${field?.scalar === ScalarType.DOUBLE ? "" : "whole "}number`);
    }
  }
  return options;
}
