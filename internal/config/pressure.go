package config

import (
	"errors"
	"strconv"
)

// Threshold is where a level of pressure begins: below some space left, if that is set, or else at a share in use.
type Threshold struct {
	UsedPercent float64
	Left        int64
}

// Fill is how full a disk is. The zero Fill is a disk that could not be measured.
type Fill struct {
	UsedPercent       float64
	Free              int64
	InodesUsedPercent float64
}

// isReachedBy takes the usual threshold for the inodes, of which a space that is left says nothing.
func (t Threshold) isReachedBy(fill Fill, usual Threshold) bool {
	if t.Left > 0 {
		return (fill != Fill{} && fill.Free < t.Left) || fill.InodesUsedPercent >= usual.UsedPercent
	}
	return max(fill.UsedPercent, fill.InodesUsedPercent) >= t.UsedPercent
}

// PressureAt names the level for a disk.
func (s Settings) PressureAt(fill Fill) Pressure {
	switch {
	case s.CriticalPressure.isReachedBy(fill, Defaults().CriticalPressure):
		return Critical
	case s.HighPressure.isReachedBy(fill, Defaults().HighPressure):
		return High
	}
	return Normal
}

// parseThreshold takes a number with no unit for a percentage.
func parseThreshold(value string) (Threshold, error) {
	if percent, err := parsePercent(value); err == nil {
		return Threshold{UsedPercent: percent}, nil
	}
	_, notBare := strconv.ParseFloat(value, 64)
	left, err := ParseSize(value)
	if notBare == nil || err != nil || left == 0 {
		return Threshold{}, errors.New("write the percentage that is used, from 0 to 100, or the space left, such as 20g")
	}
	return Threshold{Left: left}, nil
}
