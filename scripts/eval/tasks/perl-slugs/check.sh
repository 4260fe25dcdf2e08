perl -I. -MSlug - <<'END'
my %taken;
my $slugs = join ' ', map { Slug::slug($_, \%taken) } ' Hello, World! ', 'a_b 2', 'A B', 'a b', 'a-b';
die $slugs unless $slugs eq 'hello-world a-b-2 a-b a-b-3 a-b-4';
END
