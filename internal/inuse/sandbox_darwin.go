package inuse

// onHost is false because macOS has no pid namespaces to tell apart.
func onHost() bool { return false }

// signOfSandbox finds none here. What a sandbox hides on macOS shows in the answer of lsof.
func signOfSandbox(bool) string { return "" }
