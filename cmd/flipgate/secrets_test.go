package main

import (
	"bytes"
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/flipgate/flipgate/internal/record"
)

// ledger-lacks FOLDER TEXT checks that no cell of a ledger holds the text.
func init() {
	commands["ledger-lacks"] = func(ts *testscript.TestScript, negated bool, args []string) {
		found, err := ledgerHolds(ts.MkAbs(args[0]), args[1])
		if ts.Check(err); found != negated {
			ts.Fatalf("%q in the ledger: %v", args[1], found)
		}
	}
}

// ledgerHolds searches every cell of every table, unpacked: compression hides
// nothing from an adversary, but would from grep.
func ledgerHolds(dir, text string) (found bool, err error) {
	db, err := sql.Open("sqlite", filepath.Join(dir, "ledger.db"))
	if err != nil {
		return false, err
	}
	defer func() { _ = db.Close() }()
	queries, err := column(db, `SELECT 'SELECT "' || c.name || '" FROM "' || t.name || '"' FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'`)
	for _, query := range queries {
		cells, err := column(db, string(query))
		if err != nil {
			return false, err
		}
		for _, cell := range cells {
			unpacked, _ := record.Decompress(cell)
			found = found || bytes.Contains(cell, []byte(text)) || bytes.Contains(unpacked, []byte(text))
		}
	}
	return found, err
}

func column(db *sql.DB, query string) (cells [][]byte, err error) {
	rows, err := db.Query(query)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var cell []byte
		if err := rows.Scan(&cell); err != nil {
			return nil, err
		}
		cells = append(cells, cell)
	}
	return cells, rows.Err()
}

func (p *project) ledgerLacks(text string) {
	p.Helper()
	if found, err := ledgerHolds(filepath.Join(p.dir, defaultData), text); found || err != nil {
		p.Errorf("%q in the ledger: %v, %v", text, found, err)
	}
}

func TestHelpShowsExamplesAndNoSecret(t *testing.T) {
	p := newProject(t)
	const secret = "hunter2-of-the-fleet"
	p.env = append(p.env, "FLIPGATE_NATS=nats://me:"+secret+"@127.0.0.1:1", "FLIPGATE_NATS_TOKEN="+secret, "FLIPGATE_HTTP_TOKEN="+secret)
	for _, name := range commandNames((&app{}).root()) {
		r := p.run(0, name+" --help").says("Examples:", "flipgate "+name)
		if bytes.Contains(r.stdout.Bytes(), []byte(secret)) {
			t.Errorf("%s --help shows a secret from the environment", name)
		}
	}
}
