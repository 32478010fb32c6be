package agents

// client is how to drive one agent with no account. Its scripts have $MODEL, the mock's address, and $CLIENTS,
// the folder that npm installed into.
type client struct {
	name    string // as `install --agents` spells it; it is also the command
	program string // under node_modules; with no install scripts, some packages lack their own launcher
	env     []string
	prepare string // writes its settings

	// These are scripts that take one turn. $1 is the prompt, $2 the session's id, and $3 its worktree.
	ask, askInNewWorktree, resume string
	// restoresTooLate means that it looks for its folder before any hook runs, so only a second resume goes on there.
	restoresTooLate bool
}

var claude = client{
	name:    "claude",
	program: "@anthropic-ai/claude-code-linux-*/claude",
	env: []string{
		"ANTHROPIC_BASE_URL=$MODEL", "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	},

	ask:              `claude -p "$1"`,
	askInNewWorktree: `claude --worktree own -p "$1"`,
	resume:           `cd; claude --resume "$2" -p "$1"`,
}

var codex = client{
	name:    "codex",
	program: ".bin/codex",
	env:     []string{"MOCK_KEY=dummy"},
	prepare: `mkdir ~/.codex; cat >~/.codex/config.toml <<-END
		model = "mock"
		model_provider = "mock"
		check_for_update_on_startup = false
		analytics.enabled = false
		model_providers.mock = { name = "mock", base_url = "$MODEL/v1", env_key = "MOCK_KEY", wire_api = "responses" }
		END`,

	ask:              `codex exec "$1"`,
	askInNewWorktree: `codex exec --worktree "$1"`,
	resume:           `care open "$3" -- codex exec resume "$2" "$1"`,
}

var gemini = client{
	name:    "gemini",
	program: ".bin/gemini",
	env:     []string{"GOOGLE_GEMINI_BASE_URL=$MODEL", "GEMINI_API_KEY=dummy"},
	prepare: `mkdir ~/.gemini; echo '{
		"security": {"auth": {"selectedType": "gemini-api-key"}},
		"model": {"name": "mock"},
		"experimental": {"worktrees": true},
		"privacy": {"usageStatisticsEnabled": false},
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
	}' >~/.gemini/settings.json`,

	ask:              `gemini --skip-trust -p "$1"`,
	askInNewWorktree: `gemini --skip-trust --worktree own -p "$1"`,
	resume:           `care open "$3" -- gemini --skip-trust --resume "$2" -p "$1"`,
}

var copilot = client{
	name:    "copilot",
	program: ".bin/copilot",
	env: []string{
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
		"COPILOT_PROVIDER_BASE_URL=$MODEL/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=mock",
	},

	ask:              `copilot -p "$1"`,
	askInNewWorktree: `copilot --worktree own -p "$1"`,
	resume:           `copilot --resume="$2" -p "$1"`,
	restoresTooLate:  true,
}

var opencode = client{
	name:    "opencode",
	program: "opencode-linux-*/bin/opencode",
	env: []string{
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
	},
	// With any plugin, it would first try to install @opencode-ai/plugin beside its settings.
	prepare: `mkdir -p ~/.config/opencode; cd ~/.config/opencode
		cp "$CLIENTS"/package*.json .; ln -s "$CLIENTS/node_modules" .
		echo '{"model": "mock/mock", "provider": {"mock": {
			"npm": "@ai-sdk/openai-compatible", "models": {"mock": {}},
			"options": {"baseURL": "{env:MODEL}/v1", "apiKey": "dummy"}
		}}}' >opencode.json`,

	ask: `opencode run "$1"`,
	// Only its server makes worktrees: see TestOpenCodesServer.
	askInNewWorktree: `git worktree add -q ~/own; cd ~/own; opencode run "$1"`,
	resume:           `care open "$3" -- opencode run --session "$2" "$1"`,
}
