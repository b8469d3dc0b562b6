package suite

// Files lists the suite's own file and its case files, so that no report is written over one.
func (s *Suite) Files() []string {
	var paths []string
	if s.Path != "" {
		paths = append(paths, s.Path)
	}
	for _, src := range s.sources {
		if src.inline == nil && !src.builtin() {
			paths = append(paths, src.name)
		}
	}
	return paths
}
