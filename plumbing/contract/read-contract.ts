import { readNamedInput } from "../base/input.ts";
import { Refusal } from "../base/refusal.ts";
import { badContract, type Contract, LARGEST_CONTRACT, parseContract } from "./contract.ts";

function textOf(folder: string, file: string): string {
  try {
    return readNamedInput(folder, file, "the contract", LARGEST_CONTRACT);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw badContract([{ path: "$", message: `could not be read. ${error.message} ${error.hint}` }]);
  }
}

/** The contract in a file, or on standard input for `-`. */
export function readContract(folder: string, file: string): Contract {
  return parseContract(textOf(folder, file));
}
