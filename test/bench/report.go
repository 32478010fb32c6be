package main

import (
	"fmt"
	"time"
)

func printRow(measure, ours, rival, ratio, target string) {
	fmt.Printf("%-52s %11s %11s %7s  %s\n", measure, ours, rival, ratio, target)
}

// report prints our time against a rival's. A limit of 0 is no target.
func report(measure string, ours, rival run, limit float64) {
	ratio := float64(ours.took) / float64(rival.took)
	ourTime := ours.took.Round(time.Millisecond).String()
	rivalTime := rival.took.Round(time.Millisecond).String()
	printRow(measure, ourTime, rivalTime, fmt.Sprintf("%.2f", ratio), verdict(ratio, limit))
}

func reportSize(measure string, kib int64, limit float64) {
	printRow(measure, fmt.Sprint(kib, " KiB"), "", "", verdict(float64(kib), limit))
}

// reportShare prints some bytes as a part of others.
func reportShare(measure string, part, whole int64, limit float64) {
	ratio := float64(part) / float64(whole)
	printRow(measure, mebibytes(part), mebibytes(whole), fmt.Sprintf("%.3f", ratio), verdict(ratio, limit))
}

// reportFigure prints the bytes that the program claims against the true ones.
func reportFigure(measure string, claimed, truth, tolerance int64) {
	ratio := float64(claimed) / float64(truth)
	met := max(claimed-truth, truth-claimed) <= tolerance
	target := "within " + mebibytes(tolerance) + ": " + metOrMissed(met)
	printRow(measure, mebibytes(claimed), mebibytes(truth), fmt.Sprintf("%.3f", ratio), target)
}

func reportCheck(measure string, met bool) { printRow(measure, "", "", "", metOrMissed(met)) }

func mebibytes(bytes int64) string { return fmt.Sprintf("%.1f MiB", float64(bytes)/mebibyte) }

func verdict(value, limit float64) string {
	if limit == 0 {
		return "-"
	}
	return fmt.Sprintf("at most %.6g: %s", limit, metOrMissed(value <= limit))
}

func metOrMissed(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
