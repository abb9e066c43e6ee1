package dev.recordferry.masking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class MariaDbMaskedTypesTest extends MaskedSyncTest {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB, folder);
    }

    @Test
    void geometryKeepsItsTypeAndSridAndEveryTypeHasABlank() {
        source.run("""
                CREATE TABLE g (id int PRIMARY KEY, shape geometry NOT NULL, lat float(10, 6), lon double(9, 6));
                INSERT INTO g VALUES (1, ST_GeomFromText('POINT(13.4 52.5)', 4326), 52.5, 13.4), (2, ST_GeomFromText('LINESTRING(1 1, 2 2, 3 1)'), 1, 2),
                  (3, ST_GeomFromText('MULTIPOLYGON(((1 1, 2 2, 3 1, 1 1)))', 3857), 3, 4), (4, ST_GeomFromText('GEOMETRYCOLLECTION(POINT(1 1))'), 5, 6);
                CREATE TABLE t (id int PRIMARY KEY, a set('x', 'y'), b enum('x', 'y'), c bit(5), d year, e time(2), f polygon, g inet6,
                  h binary(4), i timestamp, j json, k uuid, l inet4);
                INSERT INTO t VALUES (1, 'x,y', 'y', 5, 2001, '-700:00:00', ST_GeomFromText('POLYGON((1 1, 2 2, 3 1, 1 1))'), '::2',
                  'ab', '2001-02-03', '"canary"', uuid(), '1.2.3.4')""");
        mask("g.*=coordinate", "g.id=keep", "t.*=blank", "t.id=keep");

        ferryMasked();

        String kinds = "SELECT ST_GeometryType(shape), ST_SRID(shape) FROM g ORDER BY id";
        assertThat(target.rows(kinds)).isEqualTo(source.rows(kinds));
        assertThat(target.value("SELECT COUNT(*) FROM g WHERE ST_X(ST_Centroid(ST_Envelope(shape))) > 19"))
                .isEqualTo("4");
        assertThat(target.value("SELECT a, b, c + 0 FROM t")).isEqualTo("|x|0");
    }

    @Test
    void aMaskedYearIsAYear() {
        source.run("""
                CREATE TABLE t (id int PRIMARY KEY, a year, b year, c year);
                INSERT INTO t SELECT seq, seq, seq, seq FROM seq_1901_to_2155""");
        mask("t.a=number", "t.b=digits", "t.c=hash");

        ferryMasked();

        assertThat(target.value("SELECT COUNT(*) FROM t WHERE id NOT IN (a, b, c)"))
                .isEqualTo("255");
    }

    @Test
    void geometryCanBeWithheld() {
        source.run("""
                CREATE TABLE g (id int PRIMARY KEY, home point NOT NULL, plot polygon NOT NULL, track linestring, SPATIAL KEY (home));
                INSERT INTO g VALUES (1, POINT(13.4, 52.5), ST_GeomFromText('POLYGON((5 5, 6 6, 7 5, 5 5))'), ST_GeomFromText('LINESTRING(5 5, 6 6)'))""");
        sync.exporter("newColumns", "withhold");
        mask();

        ferryMasked();

        assertThat(target.value("SELECT ST_AsText(home), ST_Intersects(plot, POINT(6, 5.5)), track IS NULL FROM g"))
                .isEqualTo("POINT(0 0)|0|1");
    }
}
