// All that a user can change. The schema checks what comes from a link or from the browser's storage.
import * as v from "valibot";

export const MOST_FILES = 200;
const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const textFile = v.object({ path: v.pipe(v.string(), v.nonEmpty()), text: v.string() });

export const benchSchema = v.object({
  exhibit: v.string(),
  command: v.string(),
  files: v.pipe(v.array(textFile), v.minLength(1), v.maxLength(MOST_FILES)),
  /** The path of the file in the editor. */
  open: v.string(),
  /** The chosen point of a sweep; null for the advised one. */
  point: v.nullable(count),
  /** The slider's budget for that point; null while the slider has not been moved. */
  budget: v.nullable(count),
});

export const calculatorSchema = v.object({
  arch: v.string(),
  block: v.string(),
  vgprs: v.string(),
  agprs: v.string(),
  sgprs: v.string(),
  shared_bytes: v.string(),
  log: v.string(),
});

export const stateSchema = v.object({
  page: v.picklist(["kernel", "calculator"]),
  bench: benchSchema,
  calculator: calculatorSchema,
});

export type TextFile = v.InferOutput<typeof textFile>;
export type Bench = v.InferOutput<typeof benchSchema>;
export type CalculatorFields = v.InferOutput<typeof calculatorSchema>;
export type State = v.InferOutput<typeof stateSchema>;

export const FRESH_CALCULATOR: CalculatorFields = {
  arch: "h100",
  block: "256",
  vgprs: "64",
  agprs: "",
  sgprs: "",
  shared_bytes: "",
  log: "",
};
