// git-worktree-care: holds a lease on the worktree that OpenCode works in.
// `git worktree-care install --agents` wrote this file, and `uninstall` deletes it.
import { spawn } from "node:child_process"

const shim = @SESSION_SCRIPT@

// OpenCode has no event for a session's end, so a lease lasts while this process does, and at most a day
// past its last event.
const report = (event, session, cwd) =>
  new Promise((done) => {
    const payload = { session_id: session ?? `${process.pid}`, pid: process.pid, cwd }
    const child = spawn(shim, ["opencode", event], { cwd: "/", stdio: ["pipe", "ignore", "ignore"] })
    child.on("error", done).on("close", done)
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  }).catch(() => {})

// A server loads this for each folder that it is asked about, even for a listing. Only a turn is a use.
export const WorktreeCare = async ({ directory, worktree }) => {
  const cwd = directory ?? worktree
  return {
    // OpenCode waits for this one, so the worktree is back before the turn begins.
    "chat.message": (message) => report("start", message?.sessionID, cwd),
    event: async ({ event: { type, properties } }) => {
      if (type === "session.deleted") await report("end", properties?.info?.id, cwd)
      if (type !== "session.status") return
      await report(properties?.status?.type === "idle" ? "touch" : "start", properties?.sessionID, cwd)
    },
  }
}
