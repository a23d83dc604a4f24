import { isJsonObject, type Json, type JsonObject } from '@holdpoint/core';
import { DATA_FILE } from '../folder/folder-index';
import { UnreadableFileError } from '../problems';
import { type ExpansionAllowance, createAllowance } from '../reading/expansion';
import { parseYaml } from '../reading/parse-yaml';
import { CONFIG_FILE, type AgentUpload } from './uploaded-files';

/** For comparing uploads key by key: the agent file's own keys, and each other file by its path. */
export function toUploadData({ source, files }: AgentUpload): JsonObject {
  const allowance = createAllowance();
  const config = parseIfReadable(source, allowance);
  const others = Object.entries(files).map(([path, text]): [string, Json] => [
    path,
    DATA_FILE.test(path) ? parseIfReadable(text, allowance) : text,
  ]);
  return {
    ...Object.fromEntries(others),
    ...(isJsonObject(config) ? config : { [CONFIG_FILE]: config }),
  };
}

function parseIfReadable(text: string, allowance: ExpansionAllowance): Json {
  try {
    return parseYaml(text, allowance).value;
  } catch (error) {
    if (error instanceof UnreadableFileError) return text;
    throw error;
  }
}
