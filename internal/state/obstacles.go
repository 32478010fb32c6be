package state

import (
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"worktree-care/internal/text"
)

// Reach is how much an obstacle holds up.
type Reach string

// What an obstacle can hold up.
const (
	WholePass   Reach = "pass"
	Repository  Reach = "repository"
	OneWorktree Reach = "worktree"
	SideWork    Reach = "side-work" // such as expiry, or recovering interrupted work
)

// Obstacle is something that keeps automatic passes from their job. It is remembered while it
// lasts, so that the log has it once and doctor can show it.
type Obstacle struct {
	Reach  Reach     `toml:"reach"`
	Code   string    `toml:"code"`
	Detail text.Raw  `toml:"detail"`
	Fix    text.Raw  `toml:"fix"`
	Since  time.Time `toml:"since"`

	// For OneWorktree:
	Repository text.Raw `toml:"repository"`
	Path       text.Raw `toml:"path"`
	Branch     text.Raw `toml:"branch"`
	Settings   string   `toml:"settings"` // a digest of the settings that can make a removal fail
}

// Same reports whether two passes met the same thing. What a failed removal says may differ each time.
func (o Obstacle) Same(other Obstacle) bool {
	if o.Reach != other.Reach || o.Code != other.Code {
		return false
	}
	if o.Reach == OneWorktree {
		return o.Path == other.Path && o.Settings == other.Settings
	}
	return o.Detail == other.Detail
}

type obstacleList struct {
	Obstacles []Obstacle `toml:"obstacle"`
}

var obstacleFormat = Format[obstacleList]{Name: "list of obstacles", Version: 1}

func (d Dirs) obstacleFile() string { return filepath.Join(d.State, "obstacles", "list.toml") }

// Obstacles returns those that stood when automatic passes last looked.
func (d Dirs) Obstacles() ([]Obstacle, error) {
	list, err := obstacleFormat.Read(d.obstacleFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return list.Obstacles, err
}

// SetObstacles replaces them.
func (d Dirs) SetObstacles(obstacles []Obstacle) error {
	return obstacleFormat.Write(d.obstacleFile(), obstacleList{obstacles})
}
