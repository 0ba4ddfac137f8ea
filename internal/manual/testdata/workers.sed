# This machine stands for both. The run goes on in the background, and ends only if the worker has made its trials.
s/\blead\b/localhost/g
s/--listen :4222(.*)/--listen localhost:4222\1 -j 0 \&/
s/^attune worker .*--tls-ca.*/&; wait $!/
