package inputs

import (
	"crypto/sha256"
	"os"
	"path"
	"slices"
	"strings"
)

// bookkeeping has patterns for the variables by which shells, terminals and login sessions
// keep track of themselves. They differ from one window to the next, and decide no result.
var bookkeeping = strings.Fields(`
	_ PWD OLDPWD SHLVL PS[0-4] PROMPT_COMMAND HIST* COLUMNS LINES LS_COLORS GPG_TTY TTY
	TERM COLORTERM COLORFGBG TERM_PROGRAM* TERM_SESSION_ID SHELL_SESSION_* WINDOWID WINDOW STY
	TMUX TMUX_PANE ZELLIJ* ITERM_* KITTY_* WEZTERM_* ALACRITTY_* KONSOLE_* GNOME_TERMINAL_*
	WT_SESSION WT_PROFILE_ID WSL_INTEROP VTE_VERSION VSCODE_* STARSHIP_* ATUIN_* DIRENV_*
	SSH_AUTH_SOCK SSH_AGENT_PID SSH_CLIENT SSH_CONNECTION SSH_TTY SUDO_COMMAND SUDO_TTY MOTD_SHOWN
	XDG_SESSION_* XDG_VTNR XDG_SEAT XDG_ACTIVATION_TOKEN DESKTOP_STARTUP_ID SESSION_MANAGER
	XAUTHORITY DBUS_SESSION_BUS_ADDRESS SECURITYSESSIONID INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID
`)

// Environment returns one hash of all the variables of this process that can change a result.
// No value can be guessed from it without all the others.
func Environment() [sha256.Size]byte {
	variables := slices.DeleteFunc(os.Environ(), isBookkeeping)
	slices.Sort(variables)
	return sha256.Sum256([]byte(strings.Join(variables, "\x00")))
}

func isBookkeeping(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.ContainsFunc(bookkeeping, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // The patterns are valid.
		return matches
	})
}
