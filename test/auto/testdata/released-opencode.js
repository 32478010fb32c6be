// git-worktree-care: holds a lease on the worktree that OpenCode works in.
// `git worktree-care install --agents` wrote this file, and `uninstall` deletes it.
import { spawn } from "node:child_process"

const shim = @SESSION_SHIM@

// OpenCode has no event for its end, so the lease is tied to this process.
const report = (event, cwd) =>
  new Promise((done) => {
    const child = spawn(shim, ["opencode", event], { cwd: "/", stdio: ["pipe", "ignore", "ignore"] })
    child.on("error", done).on("close", done)
    child.stdin.on("error", () => {}).end(JSON.stringify({ session_id: `${process.pid}`, pid: process.pid, cwd }))
  }).catch(() => {})

export const WorktreeCare = async ({ directory, worktree }) => {
  const cwd = directory ?? worktree
  await report("start", cwd)
  return {
    event: async ({ event }) => {
      if (event.type === "session.status" && event.properties?.status?.type === "idle") await report("touch", cwd)
    },
  }
}
