/** What the log and `reknock status` say of each state of `keyRotation`. */
export const KEY_ROTATION_TEXT = {
  waiting: "The new encryption key is not used until every running process has it. Keep both keys",
  moving: "Stored secrets are moving to the new encryption key. Keep both keys",
  done: "Every secret has the new encryption key. REKNOCK_PREVIOUS_ENCRYPTION_KEY may be removed",
};
